"""The `show` command."""

from typing import Annotated

import typer

from eventb_repair.cli import options


def show(
    project: options.ProjectPath,
    components: options.Components = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print each component's name, kind and text as JSON.")
    ] = False,
    theories: options.Theories = None,
) -> None:
    """Print the model as text.

    \b
    Example:
      eventb-repair show my-project --component m1
    """
    from eventb.formats import component_text
    from eventb.model import Context, Machine
    from eventb_repair.api.documents import ComponentJson, ShowJson
    from eventb_repair.api.loading import chosen_components, load_for
    from eventb_repair.render.terminal import console, note_line, print_json, safe

    files = load_for(project, components or (), theories or ())
    names = chosen_components(files, components or ())
    everything: list[Context | Machine] = [*files.project.contexts, *files.project.machines]
    shown = [
        ComponentJson(
            name=each.name,
            kind="machine" if isinstance(each, Machine) else "context",
            text=component_text(each),
        )
        for each in everything
        if each.name in names
    ]
    for note in files.notes:
        console(stderr=True).print(note_line(note))
    if as_json:
        print_json(ShowJson(format=1, components=shown))
    else:
        print("\n\n".join(safe(each["text"]).rstrip() for each in shown))
