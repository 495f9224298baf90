"""`check --watch`: the whole check once, then what each save changes."""

import time
from collections.abc import Callable

from rich.text import Text

from eventb.errors import EventBError
from eventb.formats import FormatError, SeveralProjects
from eventb.prover import Status
from eventb_repair.api.checking import CheckReport
from eventb_repair.render.advice import with_means
from eventb_repair.render.changes import change_lines, state_lines
from eventb_repair.render.terminal import console, line, one_line
from eventb_repair.saves import Saves


def keep_checking(
    saves: Saves,
    check: Callable[[], CheckReport],
    whole: Callable[[CheckReport], list[Text]],
    *,
    shows_rodin: bool,
) -> None:
    """Until it is interrupted. `shows_rodin`: each check writes out Rodin's statuses."""
    last: CheckReport | None = None
    failure: str | None = None
    for number, save in enumerate(saves):
        if save.is_of_proofs and last and not (shows_rodin or _may_rest_on_rodin(last)):
            continue
        lines: list[Text] = []
        try:
            report = check()
        except EventBError as error:
            # A file may be half written, but no save mends a wrong option.
            is_of_file = isinstance(error, FormatError) and not isinstance(error, SeveralProjects)
            if number == 0 and not is_of_file:
                raise
            if save.names or str(error) != failure:
                lines = [line(("error: ", "bold red"), one_line(with_means(str(error))))]
            failure = str(error)
        else:
            if last is None:
                lines = whole(report)
            elif (changes := list(change_lines(last, report))) or save.names or failure:
                lines = [*changes, *state_lines(last, report)]
            last, failure = report, None
            saves.follow(report.files)
        if number == 0:
            lines.append(line(("Watching for saves. Ctrl-C ends it.", "dim")))
        elif lines:
            what = ", ".join(save.names) or (
                "Rodin's proofs" if save.is_of_proofs else "the project"
            )
            lines[:0] = (
                line(),
                line((f"{time.strftime('%H:%M:%S')} {one_line(what)} changed", "dim")),
            )
        if lines:
            console().print(*lines, sep="\n")


def _may_rest_on_rodin(report: CheckReport) -> bool:
    verdicts = (result.verdict for result in report.results)
    return any(each.status is Status.UNKNOWN or each.by == "rodin" for each in verdicts)
