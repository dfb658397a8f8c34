"""Commands that use a model. None of them imports Dagster."""

from pathlib import Path
from typing import Annotated

import typer

from odor_pipeline.cli.output import say
from odor_pipeline.errors import OdorError, printable
from odor_pipeline.outputs import writing
from odor_pipeline.quantities import USUAL_DILUTION

app = typer.Typer()

Input = Annotated[Path | None, typer.Option("--input", "-i", help="A table of molecules; - is standard input.")]
Column = Annotated[str | None, typer.Option(help="The table's column of structures, where it is not clear.")]
Model = Annotated[str | None, typer.Option(help="A file from `odor export`, an experiment or a version.")]
Dilution = Annotated[float, typer.Option(help="The fraction at which it is smelled: 0.01 is 1%.")]
Ratings = Annotated[bool, typer.Option("--ratings", help="Add a trained panel's rating of each of 51 words.")]
Pages = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        help="A .csv, .tsv, .parquet, .json, .jsonl, .xlsx or .html file; - is CSV on standard output.",
    ),
]


@app.command()
def predict(
    molecules: Annotated[
        list[str] | None, typer.Argument(metavar="[MOLECULE]...", help="SMILES, InChI, name or CAS.")
    ] = None,
    file: Input = None,
    output: Pages = None,
    column: Column = None,
    model: Model = None,
    dilution: Dilution = USUAL_DILUTION,
    ratings: Ratings = False,
    spectrum: Annotated[
        Path | None, typer.Option(help="Predict from 70 eV mass spectra. Validated on pure compounds only.")
    ] = None,
    qcm: Annotated[Path | None, typer.Option(help="Predict from QCM traces or vectors.")] = None,
    embeddings: Annotated[
        bool, typer.Option("--embeddings", help="Add each molecule's embedding and place on the odor map.")
    ] = False,
    fast: Annotated[bool, typer.Option("--fast", help="Answer from the student, a distilled model.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if any row is rejected.")] = False,
) -> None:
    """Predict how molecules smell."""
    from odor_pipeline.cli.predictions import deliver, is_page
    from odor_pipeline.model_choice import open_model, predict_measured
    from odor_pipeline.serving.perceived import Request
    from odor_pipeline.serving.screening import open_molecules, screen

    if sum(map(bool, (molecules, file, spectrum, qcm))) != 1:
        raise OdorError("give molecules, or one of -i FILE, --spectrum FILE and --qcm FILE")
    protect(file or spectrum or qcm, output)
    request = Request(dilution, ratings, embeddings or is_page(output), fast)
    if measured := spectrum or qcm:
        if ratings or fast or dilution != USUAL_DILUTION:
            raise OdorError("--dilution, --ratings and --fast need a structure")
        predictor, predicted = predict_measured("spectrum" if spectrum else "qcm", measured, model)
        deliver(predictor, [predicted], ["sample"], request, output, strict)
    else:
        predictor = open_model(model)
        with open_molecules(file or molecules, predictor) as table:
            results = screen(predictor, table, column, request)
            deliver(predictor, results, table.columns, request, output, strict)


@app.command()
def find(
    descriptors: Annotated[list[str] | None, typer.Argument(metavar="[DESCRIPTOR]...")] = None,
    without: Annotated[list[str] | None, typer.Option(help="Descriptors to avoid, with commas between them.")] = None,
    like: Annotated[str | None, typer.Option(metavar="MOLECULE", help="Rank by likeness of predicted smell.")] = None,
    around: Annotated[str | None, typer.Option(metavar="MOLECULE", help="Search its generated analogues.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="SMARTS", help="A substructure to leave out.")] = None,
    novel: Annotated[bool, typer.Option("--novel", help="Leave out the training molecules.")] = False,
    note: Annotated[list[str] | None, typer.Option(help="Only these: top, middle, base.")] = None,
    strength: Annotated[list[str] | None, typer.Option(help="Only these: weak, moderate, strong.")] = None,
    pleasantness: Annotated[list[str] | None, typer.Option(help="Only these: unpleasant, neutral, pleasant.")] = None,
    dilution: Dilution = USUAL_DILUTION,
    ratings: Ratings = False,
    file: Input = None,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Score all of a large library with the full model.")
    ] = False,
    top: Annotated[int, typer.Option("--top", "-n", min=1, help="How many to list.")] = 20,
    output: Pages = None,
    column: Column = None,
    model: Model = None,
) -> None:
    """Rank the known molecules, a library, or a molecule's analogues, by a wanted odor."""
    from odor_pipeline.cli.predictions import is_page, list_found
    from odor_pipeline.model_choice import open_model
    from odor_pipeline.serving.finding import Query, Search
    from odor_pipeline.serving.perceived import Request
    from odor_pipeline.serving.wishes import Character

    protect(file, output)
    character = Character(_words(note), _words(strength), _words(pleasantness))
    query = Query(_words(descriptors), _words(without), like, around, exclude or [], novel, character)
    search = Search(open_model(model), query, Request(dilution, ratings, embeddings=is_page(output)))
    list_found(search, search.ranked(file, column, top, exhaustive), output)


@app.command("map")
def odor_map(output: Annotated[Path, typer.Argument(help="A .png, .svg or .pdf file.")], model: Model = None) -> None:
    """Draw the known molecules on a 2D odor map."""
    from odor_pipeline.model_choice import open_model
    from odor_pipeline.reports.cards import mapped, odor_map

    with writing(output, (".png", ".svg", ".pdf")) as partial:
        odor_map(*mapped(open_model(model)), {}).savefig(partial, format=output.suffix[1:].lower(), dpi=130)


@app.command()
def card(model: Model = None) -> None:
    """Print the model card: data, licences, metrics and limits."""
    from odor_pipeline.model_choice import open_model
    from odor_pipeline.serving.card_text import model_card

    for line in model_card(open_model(model, None).card).splitlines():
        typer.echo(printable(line))


@app.command()
def export(file: Annotated[Path, typer.Argument(help="Such as model.odor.")], model: Model = None) -> None:
    """Write the served model as one file, for `--model FILE` anywhere."""
    from odor_pipeline.model_choice import open_model

    with writing(file, (".odor", ".safetensors")) as partial:
        partial.write_bytes(open_model(model, None).model.to_bytes())
    say(f"Wrote {file} ({file.stat().st_size / 1e6:.0f} MB).")


def _words(given: list[str] | None) -> list[str]:
    return [word.strip() for each in given or [] for word in each.split(",")]


def protect(source: Path | None, output: Path | None) -> None:
    if source and output and output.is_file() and source.is_file() and output.samefile(source):
        raise OdorError(f"{output} is the input; write to another file")
