"""Opens a project for a chat or an MCP client, with a prover and a trace."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from agent.session import Session
from agent.settings import LlmSettings
from agent.strategies import RepairOptions
from agent.strategies.run import recorded_settings
from agent.trace.writer import TraceWriter
from eventb.prover import ProverSettings
from eventb.repair import Confinement, Progress
from eventb_repair.api.loading import Folders, load, open_checker


@contextmanager
def open_session(
    command: str,
    options: RepairOptions,
    llm: LlmSettings | None,
    prover: ProverSettings | None,
    rodin_proofs: bool,
    progress: Progress | None = None,
    *,
    only: Sequence[str] = (),
    keep: Sequence[str] = (),
    theories: Folders = (),
) -> Iterator[Session]:
    path = options.project_path
    assert path is not None
    files = load(path, theories=theories)
    confinement = Confinement.of(files.project, only, keep)
    strategy = options.chosen_strategy(llm) if llm else "symbolic"
    with (
        open_checker(files, prover, rodin_proofs=rodin_proofs, progress=progress) as checker,
        closing(TraceWriter(llm.secrets if llm else ()).open(options.trace)) as trace,
    ):
        settings = recorded_settings(checker.prover, options, llm)
        trace.start(command, files.project.name, files.path, strategy, settings)
        yield Session(path, files, checker, trace, options.budget, confinement)
