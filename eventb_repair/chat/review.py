"""Shows an edit of the LLM's as a diff, for the user to accept, reject or change."""

from eventb.model import apply_edits
from eventb_repair.chat.keyboard import Keyboard
from eventb_repair.chat.screen import Screen
from eventb_repair.render.diff import diff_lines
from tools.tool import Decision, Proposal, ToolError
from tools.workspace import Workspace


def review_edit(
    proposal: Proposal, workspace: Workspace, screen: Screen, keyboard: Keyboard | None
) -> Decision:
    """With no keyboard it is accepted. A reason or a formula may follow its answer's letter."""
    screen.show(diff_lines(workspace.project, apply_edits(workspace.project, proposal.edits)))
    question = "Accept? [y]es, [n]o" + (", [c]hange: " if proposal.reworded else ": ")
    while keyboard is not None:
        answer = keyboard.answer(question)
        if answer is None:
            return Decision(False)
        word, _, rest = answer.strip().partition(" ")
        match word.lower().rstrip(",.:"):
            case "y" | "yes" | "accept":
                break
            case "n" | "no" | "reject":
                reason = rest or keyboard.answer("Why not? (Enter to skip): ")
                return Decision(False, (reason or "").strip())
            case "c" | "change" if proposal.reworded:
                text = _changed(proposal, rest, screen, keyboard)
                if text is not None:
                    return Decision(True, text=text)
    return Decision(True)


def _changed(
    proposal: Proposal, text: str | None, screen: Screen, keyboard: Keyboard
) -> str | None:
    """The user's own formula, once it is well formed. None if they give up."""
    assert proposal.reworded is not None
    edit = proposal.edits[-1]
    draft = edit.text
    while text := text or keyboard.answer(f"{edit.kind}: ", draft):
        try:
            proposal.reworded(text)
        except ToolError as error:
            screen.warn(str(error), "error")
            draft, text = text, None
        else:
            return text
    return None
