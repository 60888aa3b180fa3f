"""`foldlens label`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from foldlens.cli.options import REFUSED, AtlasArgument, printable, progress_bars, report
from foldlens.errors import Refusal

if TYPE_CHECKING:
    from foldlens.features.written_labels.questionnaire import Questionnaire


def _ask(
    questionnaire: "Questionnaire", base_url: str, key: str | None, concurrency: int, confirmed: bool
) -> list[str]:
    from foldlens.features.written_labels.answers import estimate_tokens
    from foldlens.features.written_labels.prompts import Picks

    waiting = questionnaire.unanswered()
    # Each naming may be followed by a quiz of about its size.
    namings = [prompt for prompt in waiting if prompt.reply is not Picks]
    report(
        [
            f"Up to {len(waiting) + len(namings):,} requests to {base_url}, of about "
            f"{estimate_tokens(waiting + namings):,} tokens in all, and their replies. "
            "They quote short stretches of the atlas's sequences."
        ]
    )
    if waiting and not confirmed:
        if not sys.stdin.isatty():
            raise Refusal("Nothing was sent. Add --yes to send them.")
        typer.confirm("Send them?", abort=True, err=True)
    failed = 0
    with progress_bars() as progress:
        for title, quizzes in (("Naming", False), ("Scoring", True)):
            prompts = [prompt for prompt in questionnaire.unanswered() if (prompt.reply is Picks) == quizzes]
            advance = partial(progress.advance, progress.add_task(title, total=len(prompts)))
            failed += questionnaire.answers.ask(prompts, base_url, key, concurrency, advance)
    return [f"{failed:,} prompt(s) got no valid reply: repeat the command to try them again."] if failed else []


def _export(questionnaire: "Questionnaire", path: Path) -> str:
    waiting = questionnaire.unanswered()
    if not waiting:
        return (
            f"{questionnaire.answers.model} has already answered every prompt for the {len(questionnaire.evidence):,} "
            f"feature(s) that can be named, so {path} was not written."
        )
    questionnaire.answers.export_file(waiting, path)
    return f"Wrote {len(waiting):,} prompt(s) to {path}."


def _summary(questionnaire: "Questionnaire", rows: list[dict[str, Any]], folder: Path) -> str:
    from foldlens.features.label_records import GOOD_FIT

    scores = [row["score"] for row in rows if "score" in row]
    leading = sum(score >= GOOD_FIT for score in scores)
    return (
        f"{questionnaire.answers.model} named {len(rows):,} of {len(questionnaire.evidence):,} features in {folder}. "
        f"{len(scores):,} are scored, and the {leading:,} at {GOOD_FIT} or more now lead. "
        f"{len(questionnaire.unanswered()):,} prompt(s) are open."
    )


def label(
    model: Annotated[str, typer.Option(help="The language model's name. Each label is shown with it.")],
    atlas: AtlasArgument = None,
    base_url: Annotated[str | None, typer.Option(help="An OpenAI-compatible endpoint, usually ending in /v1.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Label a copy of the atlas, made here.")] = None,
    export_prompts: Annotated[
        Path | None, typer.Option(help="Write the open prompts to a new JSON Lines file.")
    ] = None,
    import_answers: Annotated[Path | None, typer.Option(help="Read answers from a JSON Lines file.")] = None,
    query: Annotated[str, typer.Option(help="Only the features that this search finds.")] = "",
    track: Annotated[Literal["single", "pair", "lm"] | None, typer.Option(help="Only this track's features.")] = None,
    block: Annotated[list[int] | None, typer.Option(help="Only this block's features; repeatable.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first features that can be named.")] = None,
    shuffle: Annotated[bool, typer.Option("--shuffle", help="Make those a random sample.")] = False,
    swapped: Annotated[bool, typer.Option("--swapped", help="As a control, ask the other track's question.")] = False,
    concurrency: Annotated[int, typer.Option(min=1, max=256, help="Requests in flight.")] = 8,
    yes: Annotated[bool, typer.Option("--yes", help="Send without asking, after the estimate.")] = False,
) -> None:
    """Have a language model name features, and score its names on held-out sites."""
    from foldlens.atlas.added_tables import add_label_set, check_growable, growable
    from foldlens.atlas.atlas import Atlas
    from foldlens.features.written_labels.answers import Answers
    from foldlens.features.written_labels.questionnaire import Questionnaire, choose_features
    from foldlens.files import require_new
    from foldlens.settings import Settings

    if not (base_url or export_prompts or import_answers):
        raise Refusal("Give --base-url, --export-prompts or --import-answers.")
    opened = Atlas(atlas)
    settings = Settings()
    adding = base_url or import_answers
    if adding:
        check_growable(opened, output)
    if export_prompts:
        require_new(export_prompts)

    features = choose_features(opened.features, query, track, block or (), shuffled=shuffle)
    questionnaire = Questionnaire(opened.features, Answers(settings.home, model), features, limit, swapped=swapped)
    refused = []
    if import_answers:
        by_key = {prompt.key: prompt for prompt in questionnaire.prompts()}
        refused += questionnaire.answers.import_file(import_answers, by_key)
    if base_url:
        key = settings.label_key.get_secret_value() if settings.label_key else None
        refused += _ask(questionnaire, base_url, key, concurrency, yes)
    if export_prompts:
        typer.echo(printable(_export(questionnaire, export_prompts)))
    if adding and (rows := questionnaire.labels()):
        add_label_set(growable(opened, output), rows)
        typer.echo(printable(_summary(questionnaire, rows, output or opened.folder)))
    elif adding:
        refused.append("No feature was named, so the atlas is unchanged.")
    report(refused)
    raise typer.Exit(REFUSED if refused else 0)
