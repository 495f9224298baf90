"""What the LLM is shown of a model, cut down where the whole would not fit."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum

from eventb.formats import component_text
from eventb.formula import displayable, free_names
from eventb.model import Clause, Context, Declaration, Machine, Project, all_clauses
from eventb.repair import Assessment
from eventb.static import CheckedMachine
from eventb.theories.signatures import signatures_for
from prompts import render
from tools.findings import findings_text
from tools.outline import inherited_in_place, outline
from tools.spelling import words
from tools.wording import edit_text
from tools.workspace import Workspace


class Detail(IntEnum):
    WHOLE = 0
    NEEDED = 1
    LEAST = 2


_CUTS = {
    Detail.WHOLE: "",
    Detail.NEEDED: "only the failing events and the clauses that bear on them are shown",
    Detail.LEAST: "only the first failing event and the invariants that it breaks are shown",
}


@dataclass(frozen=True)
class Briefing:
    text: str
    cut: str = ""
    """What was left out, if anything."""


Briefer = Callable[[Detail], Briefing]


def agent_briefing(
    workspace: Workspace,
    intent: str | None,
    detail: Detail,
    *,
    remedies: bool = False,
    rivals: str = "",
    request: bool = False,
) -> Briefing:
    """`rivals` are repairs of the model as it was, so they are shown only until it is edited.

    With `request` it ends by asking for the repair. A small model repeats a text that asks nothing.
    """
    typed = workspace.typed()
    view = ModelView(workspace.project, workspace.checked, typed.name, detail)
    text = render(
        "agent_briefing",
        **view.outlines(),
        rivals="" if workspace.edits or detail is Detail.LEAST else rivals,
        vocabulary=view.vocabulary(typed),
        edits=[edit_text(edit) for edit in workspace.edits],
        findings=findings_text(workspace, detailed=(8, 4, 1)[detail], remedies=remedies),
        intent=intent,
        request=request,
        rules=workspace.task.confinement.rules,
        answers=[str(each) for each in workspace.task.answers if each.choice is not None],
    )
    return Briefing(text, view.cut)


class ModelView:
    """A machine with its abstractions and contexts, at some level of detail."""

    def __init__(
        self,
        project: Project,
        assessment: Assessment,
        machine: str,
        detail: Detail,
        only_event: str | None = None,
    ) -> None:
        self.cut = _CUTS[detail]
        self.machine = project.machine(machine)
        self.abstractions = project.abstractions(machine)
        self.contexts = project.contexts_of(machine)
        if detail is not Detail.WHOLE:
            self._narrow(assessment, detail, only_event)

    def texts(self) -> dict[str, str]:
        return {
            "cut": self.cut,
            "machine": self.machine.name,
            "machine_text": _text([self.machine]),
            "abstractions": _text(self.abstractions),
            "contexts": _text(self.contexts),
        }

    def outlines(self) -> dict[str, str]:
        """As `texts`, in fewer tokens, and with inherited clauses where they act."""
        *above, machine = inherited_in_place([*self.abstractions, self.machine])
        return {
            "cut": self.cut,
            "machine": machine.name,
            "machine_text": outline([machine]),
            "abstractions": outline(above),
            "contexts": outline(self.contexts),
        }

    def vocabulary(self, typed: CheckedMachine) -> list[tuple[str, list[str]]]:
        def with_types(declarations: Iterable[Declaration]) -> list[str]:
            names = (declaration.name for declaration in declarations)
            return [f"{n} ∈ {typed.types[n]}" if n in typed.types else n for n in names]

        groups = [
            ("Carrier sets", [s.name for context in self.contexts for s in context.sets]),
            ("Constants", with_types(c for context in self.contexts for c in context.constants)),
            ("Variables", with_types(self.machine.variables)),
        ]
        events: dict[tuple[str, ...], list[str]] = {}
        for event in self.machine.events:
            known = typed.events[event.label].parameters if event.label in typed.events else {}
            names = [f"{name} ∈ {type_}" for name, type_ in known.items()]
            names += [f"{p.name} (no type yet)" for p in event.parameters if p.name not in known]
            events.setdefault(tuple(names), []).append(event.label)
        groups += [(f"Parameters of {', '.join(of)}", list(names)) for names, of in events.items()]
        groups.append(("Operators of theories", self._signatures(typed)))
        return [(title, names) for title, names in groups if names]

    def _signatures(self, typed: CheckedMachine) -> list[str]:
        """Those of each theory that the model uses: a repair may need one that it lacks."""
        components: list[Context | Machine] = [*self.contexts, *self.abstractions, self.machine]
        texts = (clause.text for each in components for _, clause in all_clauses(each))
        return signatures_for(texts, typed.language)

    def _narrow(self, assessment: Assessment, detail: Detail, only_event: str | None) -> None:
        name = self.machine.name
        failing = [r.obligation for r in assessment.remaining if r.obligation.component == name]
        errors = [error for error in assessment.remaining_errors if error.component == name]
        faulty = [error.event for error in errors] + [po.event for po in failing]
        labels = [only_event] if only_event else list(dict.fromkeys(filter(None, faulty)))
        if detail is Detail.LEAST:
            labels = labels[:1]
        failing = [po for po in failing if po.event is None or po.event in labels]
        named = {po.label for po in failing} | {error.element for error in errors}

        chain = _with_events([*self.abstractions, self.machine], labels)
        names = {n for po in failing for n in free_names(po.sequent.goal)}
        names |= _names_in(
            clause
            for machine in chain[-2:]
            for event in machine.events
            for clause in (*event.guards, *event.witnesses, *event.actions)
        )

        def needed(clause: Clause) -> bool:
            near = detail is Detail.NEEDED and not names.isdisjoint(words(clause.text))
            return near or clause.label in named

        chain = [replace(m, invariants=tuple(filter(needed, m.invariants))) for m in chain]
        shown = names | _names_in(clause for m in chain for clause in m.invariants)
        chain = [replace(m, variables=_among(m.variables, shown)) for m in chain]
        contexts = [
            replace(
                context,
                sets=_among(context.sets, shown),
                constants=_among(context.constants, shown),
                axioms=tuple(filter(needed, context.axioms)),
            )
            for context in self.contexts
        ]
        self.machine = chain[-1]
        self.abstractions = tuple(m for m in chain[:-1] if m.events or m.invariants)
        self.contexts = tuple(c for c in contexts if c.sets or c.constants or c.axioms)


def _with_events(chain: list[Machine], labels: Collection[str]) -> list[Machine]:
    """Keep these events of the last machine, those they refine, and what those inherit."""
    narrowed: list[Machine] = []
    for machine in reversed(chain):
        events = tuple(event for event in machine.events if event.label in labels)
        labels = [
            above
            for event in events
            if event.extended or not narrowed
            for above in event.refines or (event.label,)
        ]
        narrowed.append(replace(machine, events=events))
    return narrowed[::-1]


def _names_in(clauses: Iterable[Clause]) -> set[str]:
    return {word for clause in clauses for word in words(clause.text)}


def _among(declarations: Iterable[Declaration], names: set[str]) -> tuple[Declaration, ...]:
    return tuple(declaration for declaration in declarations if declaration.name in names)


def _text(components: Iterable[Machine | Context]) -> str:
    return "\n\n".join(displayable(component_text(c)).strip() for c in components)
