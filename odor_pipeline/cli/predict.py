"""Commands that use a model. None of them imports Dagster."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from odor_pipeline import api
from odor_pipeline.cli.output import Output, emit, plain, terminal
from odor_pipeline.errors import OdorError

if TYPE_CHECKING:
    import pyarrow as pa

    from odor_pipeline.serving.predictor import Predictor

app = typer.Typer()

Input = Annotated[Path | None, typer.Option("--input", "-i", help="A table of molecules; - is standard input.")]
Column = Annotated[str | None, typer.Option(help="The table's column of structures, where it is not clear.")]
Model = Annotated[str | None, typer.Option(help="A file from `odor export`, an experiment or a version.")]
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
    spectrum: Annotated[
        Path | None, typer.Option(help="Predict from 70 eV mass spectra. Validated on pure compounds only.")
    ] = None,
    qcm: Annotated[Path | None, typer.Option(help="Predict from QCM traces or vectors.")] = None,
    embeddings: Annotated[
        bool, typer.Option("--embeddings", help="Add each molecule's embedding and place on the odor map.")
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if any row is rejected.")] = False,
) -> None:
    """Predict how molecules smell."""
    from odor_pipeline.serving.screening import screen

    if sum(map(bool, (molecules, file, spectrum, qcm))) != 1:
        raise OdorError("give molecules, or one of -i FILE, --spectrum FILE and --qcm FILE")
    _protect(file or spectrum or qcm, output)
    if measured := spectrum or qcm:
        predictor, result = (api.from_spectra if spectrum else api.from_qcm)(measured, model)
        return _deliver(predictor, [result], ["sample"], output, strict)
    predictor = api.open_model(model)
    with api.open_molecules(file or molecules, predictor) as table:
        results = screen(predictor, table, column, embeddings or _is_page(output))
        return _deliver(predictor, results, table.columns, output, strict)


@app.command()
def find(
    descriptors: Annotated[list[str], typer.Argument(metavar="DESCRIPTOR...")],
    without: Annotated[list[str] | None, typer.Option(help="Descriptors to avoid, with commas between them.")] = None,
    file: Input = None,
    top: Annotated[int, typer.Option("--top", "-n", min=1, help="How many to list.")] = 20,
    output: Output = None,
    column: Column = None,
    model: Model = None,
) -> None:
    """Rank the known molecules, or a library, by a wanted odor."""
    from odor_pipeline.serving.screening import own_name

    _protect(file, output)
    predictor = api.open_model(model)
    wanted, unwanted = ([term for each in terms for term in each.split(",")] for terms in (descriptors, without or []))
    found, theirs = api.ranked(predictor, wanted, unwanted, file, column, top)
    typer.echo(f"With {', '.join(wanted)}" + f"; without {', '.join(unwanted)}" * bool(unwanted), err=True)
    _notify(predictor)
    emit(
        found if output else found.select([*theirs[:4], *(own_name(name, theirs) for name in ("score", "odors"))]),
        output,
    )


@app.command("map")
def odor_map(output: Annotated[Path, typer.Argument(help="A .png, .svg or .pdf file.")], model: Model = None) -> None:
    """Draw the known molecules on a 2D odor map."""
    from odor_pipeline.reports.cards import odor_map

    if output.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise OdorError(f"cannot draw {output.name}: use .png, .svg or .pdf")
    odor_map(api.open_model(model), {}).savefig(output, dpi=130)


@app.command()
def card(model: Model = None) -> None:
    """Print the model card: data, licences, metrics and limits."""
    from odor_pipeline.serving.card import model_card

    typer.echo(model_card(api.open_model(model, "").card))


@app.command()
def export(file: Annotated[Path, typer.Argument(help="Such as model.odor.")], model: Model = None) -> None:
    """Write the served model as one file, for `--model FILE` anywhere."""
    if not file.parent.is_dir():
        raise OdorError(f"cannot write {file}: the folder does not exist")
    api.open_model(model, "").model.save(file)
    typer.echo(f"Wrote {file} ({file.stat().st_size / 1e6:.0f} MB).", err=True)


def _is_page(output: Path | None) -> bool:
    return output is not None and output.suffix.lower() == ".html"


def _protect(source: Path | None, output: Path | None) -> None:
    if source and output and output.is_file() and source.is_file() and output.samefile(source):
        raise OdorError(f"{output} is the input; write to another file")


def _notify(predictor: "Predictor") -> None:
    from odor_pipeline.serving.measurements import PURE_ONLY
    from odor_pipeline.serving.predictor import STARTER_NOTICE

    if predictor.card["starter"] or predictor.card["settings"]["input"] != "structure":
        typer.echo(f"note: this model was {STARTER_NOTICE if predictor.card['starter'] else PURE_ONLY}", err=True)


def _deliver(
    predictor: "Predictor", results: "Iterable[pa.Table]", theirs: list[str], output: Path | None, strict: bool
) -> None:
    from odor_pipeline.progress import console
    from odor_pipeline.serving.screening import own_name, separated
    from odor_pipeline.tables.write import write_tables

    total, rejected, first = 0, 0, ""

    def counted() -> "Iterator[pa.Table]":
        nonlocal total, rejected, first
        for table in results:
            reasons = table[own_name("reason", theirs)].drop_null()
            total, rejected = total + len(table), rejected + len(reasons)
            first = first or (reasons[0].as_py() if len(reasons) else "")
            yield table
            if console.is_terminal and output and str(output) != "-":
                console.print(f"  {total:,} rows", end="\r")

    _notify(predictor)
    if output is None:
        for own, ours in separated(counted(), theirs):
            _show(own, ours, predictor.descriptors)
    elif _is_page(output):
        from odor_pipeline.reports.cards import write_cards

        write_cards(predictor, separated(counted(), theirs), output)
    else:
        write_tables(counted(), output)
    if rejected:
        summary = first if total == 1 else f"{rejected:,} of {total:,} rows were rejected; the first: {first}"
        if strict or rejected == total:
            raise OdorError(summary)
        typer.echo(summary, err=True)


def _show(own: dict[str, Any], ours: dict[str, Any], descriptors: list[str]) -> None:
    from odor_pipeline.serving.screening import profile

    console = terminal()
    title = dict.fromkeys(filter(None, map(plain, [*list(own.values())[:3], ours.get("canonical_smiles")])))
    console.print("  ".join(title)[:200], style="bold")
    if ours["reason"]:
        return console.print(f"  rejected: {plain(ours['reason'])}\n", style="red")
    for name, p, called in profile(ours, descriptors):
        console.print(f"  {plain(name):<15}{p:5.2f} {'█' * round(30 * p)}", style="green" if called else "dim")
    console.print(f"  odors: {plain(ours['odors']) or 'none passes its threshold'}")
    if "known" in ours:
        name = plain(ours["nearest_name"] or ours["nearest_smiles"])
        how = f"known, as {name}" if ours["known"] else f"nearest known: {name} ({ours['nearest_similarity']:.2f})"
        details = [ours["nearest_strength"] and f"{ours['nearest_strength']} strength"]
        details += [ours["nearest_substantivity_hours"] and f"lasts {ours['nearest_substantivity_hours']:g} h"]
        console.print(f"  {how}: {', '.join(filter(None, [plain(ours['nearest_odors']), *details]))}")
        if ours["flags"]:
            console.print(f"  {'' if ours['in_domain'] else 'out of domain: '}{ours['flags']}", style="yellow")
    return console.print()
