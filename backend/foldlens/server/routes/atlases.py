"""Routes for an atlas as a whole: the list of them, and one's highlights, studies and search."""

from fastapi import APIRouter

from foldlens.atlas.records import Highlights, ProteinEntry
from foldlens.atlas.study_records import JudgedStudy
from foldlens.atlas.study_verdicts import judge, paper_blocks
from foldlens.features.records import Feature
from foldlens.features.search import Search
from foldlens.provenance import ModelInfo
from foldlens.records import Page, Record
from foldlens.server.dependencies import Atlases, ChosenAtlas
from foldlens.server.guards import SETS_COOKIE
from foldlens.server.parameters import Limit, Words
from foldlens.storage.manifest import Manifest

router = APIRouter(prefix="/api")


class AtlasEntry(Record):
    name: str
    key: str
    manifest: Manifest


class StudyPage(Page[JudgedStudy]):
    model: ModelInfo
    paper_blocks: dict[int, int]
    """For each of the atlas's blocks, the block of ESMFold whose figures in the paper are set beside it."""


class HighlightsReply(Highlights):
    model: ModelInfo


class SearchReply(Record):
    features: Page[Feature]
    proteins: Page[ProteinEntry]
    model: ModelInfo


@router.get("/atlases", dependencies=SETS_COOKIE)
async def list_atlases(atlases: Atlases) -> Page[AtlasEntry]:
    items = [AtlasEntry(name=name, key=atlas.manifest.key, manifest=atlas.manifest) for name, atlas in atlases.items()]
    return Page[AtlasEntry](items=items, total=len(items))


@router.get("/highlights")
def get_highlights(atlas: ChosenAtlas) -> HighlightsReply:
    return HighlightsReply(**dict(atlas.highlights()), model=atlas.model)


@router.get("/studies")
def list_studies(atlas: ChosenAtlas) -> StudyPage:
    found = [judge(study) for study in atlas.studies.all()]
    return StudyPage(items=found, total=len(found), model=atlas.model, paper_blocks=paper_blocks(atlas.manifest))


@router.get("/search")
def search(atlas: ChosenAtlas, q: Words, limit: Limit = 8) -> SearchReply:
    return SearchReply(
        features=atlas.features.search(Search(q=q), limit=limit),
        proteins=atlas.proteins.search(q, limit=limit),
        model=atlas.model,
    )
