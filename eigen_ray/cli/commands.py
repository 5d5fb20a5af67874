"""The commands, in the order of a project."""

from collections.abc import Callable

from typer import Typer

from eigen_ray.cli import authoring, extracting, judging, labelling, serving, submitting, training

app = Typer(
    help="Extract typed fields from scans and PDFs, learnt from a few labels and rules.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_PANELS: dict[str, list[Callable[..., None]]] = {
    "Start": [authoring.demo, authoring.init, authoring.samples, authoring.rules],
    "Label": [labelling.pick],
    "Learn": [
        training.train,
        training.train_many,
        judging.evaluate,
        judging.calibrate,
        judging.explain,
    ],
    "Run": [extracting.read, extracting.extract, serving.serve, serving.promote, serving.rollback],
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.command(rich_help_panel="Run", context_settings={"allow_interspersed_args": False})(
    submitting.submit
)

_studio = Typer(help="Label in Label Studio.", no_args_is_help=True)
_studio.command("export")(labelling.export_tasks)
_studio.command("import")(labelling.import_labels)
app.add_typer(_studio, name="label-studio", rich_help_panel="Label")
