"""One project that is open in the editor: its latest reading, and what is known of that."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from eventb.model import Problem
from eventb.processes import Child
from eventb.prover import ProverSettings
from eventb.repair import Key
from eventb.static import CheckedProject, check_project
from eventb_repair.lsp.findings import Finding, Standing, static_findings
from eventb_repair.lsp.messages import Job, News, Offer
from eventb_repair.lsp.places import Place, Places
from eventb_repair.lsp.reading import Reading

_MOST_REUSES = 50
"""A checked project hands on every formula that was ever typed into it."""


class _Link:
    """A worker. Threads write to it and read from it, so the server never waits for it."""

    def __init__(self, hear: Callable[["_Link", News | None], None]) -> None:
        self._child = Child[Job, News]("eventb_repair.lsp.worker")
        self._writer = ThreadPoolExecutor(1)
        loop = asyncio.get_running_loop()

        def listen() -> None:
            with suppress(RuntimeError):  # The loop is closed.
                while news := self._child.receive():
                    loop.call_soon_threadsafe(hear, self, news)
                loop.call_soon_threadsafe(hear, self, None)

        threading.Thread(target=listen, daemon=True).start()

    def send(self, job: Job) -> None:
        self._writer.submit(self._child.send, job)

    def stop(self) -> None:
        self._child.process.kill()
        self._writer.shutdown(cancel_futures=True)
        self._child.stop()


class Session:
    """`changed` is called whenever there is more to show."""

    def __init__(self, settings: ProverSettings, changed: Callable[[], None]) -> None:
        self._settings = settings
        self._changed = changed
        self._link: _Link | None = None
        self._offers: asyncio.Future[list[Offer]] | None = None
        self.number = 0
        """It goes up with each change to the project."""
        self.checked: CheckedProject | None = None

    def take(self, reading: Reading) -> None:
        """Checks the reading statically, and drops all that was known of the one before."""
        previous = self.checked if self.number % _MOST_REUSES else None
        checked = check_project(reading.files.project, previous) if reading.files else None
        places = Places(reading)
        self._findings = static_findings(reading, places, checked)
        self.reading, self.places, self.checked = reading, places, checked
        self.number += 1
        self.standings: dict[Key, Standing] = {}
        self._causes: dict[Problem | Key, str] = {}
        self._checking = checked is not None
        self._crashes = 0
        self._answer([])
        self._offers = None

    def start(self) -> None:
        """Sets the prover going, which cancels the work on earlier readings."""
        if self._checking:
            self._submit()
        else:
            self.rest()

    @property
    def findings(self) -> list[Finding]:
        found = [*self._findings, *(f for each in self.standings.values() for f in each.findings)]
        return [
            replace(each, message=f"{each.message}\n{self._causes[each.subject]}")
            if each.subject in self._causes
            else each
            for each in found
        ]

    @property
    def is_busy(self) -> bool:
        return self._checking or self._is_searching

    @property
    def _is_searching(self) -> bool:
        return self._offers is not None and not self._offers.done()

    async def offers(self) -> list[Offer]:
        """The repairs of this reading; none if it changes meanwhile. They are sought only once."""
        if self.reading.slips:
            return []
        if self._offers is None:
            self._offers = asyncio.get_running_loop().create_future()
            self._submit(repair=True)
            self._changed()
        return await asyncio.shield(self._offers)

    def rest(self) -> None:
        """Ends the worker. The next job starts another."""
        if self._link:
            self._link.stop()
        self._link = None

    def close(self) -> None:
        self.rest()
        self.number += 1
        self._checking = False
        self._answer([])

    def _submit(self, *, repair: bool = False) -> None:
        self._link = self._link or _Link(self._hear)
        self._link.send(Job(self.number, self.reading.snapshot, self._settings, repair))

    def _answer(self, offers: list[Offer]) -> None:
        if self._offers and not self._offers.done():
            self._offers.set_result(offers)

    def _hear(self, link: _Link, news: News | None) -> None:
        if link is not self._link or (news and news.number != self.number):
            return
        if news is None:
            self._recover()
        else:
            self.standings |= {
                each.key: each
                for each in news.standings
                if self._checking  # A fresh worker only goes over it again to warm up.
            }
            self._findings += [each for each in news.findings if each not in self._findings]
            self._causes |= news.causes
            self._checking &= not news.checked
            if news.offers is not None:
                self._answer(news.offers)
            if news.worn and not self.is_busy:
                self.rest()
                self._submit()
        self._changed()

    def _recover(self) -> None:
        self.rest()
        self._crashes += 1
        if self._crashes > 1 and self.is_busy:
            message = "the check was not finished: its process crashed or ran out of memory"
            place = Place(self.reading.snapshot.path, 0, 0)
            self._findings.append(Finding(place, "warning", "failed", message))
            self._checking = False
            self._answer([])
        if self._checking:
            self._submit()
        if self._is_searching:
            self._submit(repair=True)
