from foldlens.analysis.batch import joined_json, one_by_one


def test_annotations_that_are_joined_as_they_come_are_the_annotation_of_all(small_atlas):
    text = ">a\nGSAWK\n>b\nM7K\n>c\nMKV"
    reading = small_atlas.read(text)
    results = one_by_one(reading, small_atlas.analyzer.annotate_one)
    assert "".join(joined_json(results, reading.refused)) == small_atlas.annotate(text).model_dump_json() + "\n"


def test_each_protein_is_written_before_the_next_is_annotated(small_atlas):
    annotated = []

    def annotate(protein):
        annotated.append(protein.id)
        return small_atlas.analyzer.annotate_one(protein)

    results = one_by_one(small_atlas.read(">a\nGSAWK\n>b\nMKV"), annotate)
    assert [len(annotated) for piece in joined_json(results, []) if '"sequence"' in piece] == [1, 2]
