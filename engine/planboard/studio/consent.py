"""Asking once before a plan that came from outside sends anything to a receiver of its own choice."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..formats.opening import open_file
from ..plan.check import check
from ..plan.errors import InputError
from ..plan.exposure import Exposure, ExposureView, exposure_of
from ..plan.model import Document, Plan
from ..plan.problems import errors_in
from ..plan.read import read_plan
from ..plan.signature import Catalog
from ..store.files import storage_errors, write_atomically
from ..store.plans import PlanStore


class NeedsConsent(InputError):
    def __init__(self, exposure: Exposure) -> None:
        super().__init__("Nothing was run: the plan came from outside, and what it sends has not been allowed.")
        self.question = exposure.listed()


@dataclass
class _Record:
    """Each contact is kept by its words. A plan with no record is the person's own."""

    allowed: set[str] = field(default_factory=set)
    brought: set[str] = field(default_factory=set)
    """What outside text has added. It stays when its step goes, since an undo can bring that back."""
    is_unsettled: bool = False
    """Outside text has come, and what it brings is not known while the plan has errors."""


class Consent:
    """What a person has allowed the plan stored as `name`. A run's own copy has no name, and no record."""

    def __init__(self, store: PlanStore, name: str | None, catalog: Catalog) -> None:
        self._store, self._name, self._catalog = store, name, catalog

    @contextmanager
    def taking(self, before: Document, after: Callable[[], Document | None]) -> Iterator[None]:
        """Around a change that brings outside text. `after` gives the plan then, or None if it cannot be read."""
        record = self._read()
        if not record.is_unsettled:
            exposure = self._exposure(before)
            record.allowed |= exposure.words - self._pending(exposure)
        record.is_unsettled = True
        self._write(record)
        try:
            yield
        finally:
            if document := after():
                self._settle(document)

    def require(self, document: Document) -> None:
        """Raises NeedsConsent if outside text, here or in an inner plan, has brought what nobody has allowed."""
        if (exposure := self._exposure(document)).is_open and self._pending(exposure):
            raise NeedsConsent(exposure)
        if self._read().is_unsettled:
            self._settle(document)

    def allow(self, document: Document, shown: ExposureView) -> None:
        """Only what the person was `shown` of the question. If the plan has gained more since, it asks again."""
        words = {each["what"] for each in [*shown["reads"], *shown["sends"]]}
        exposure = self._exposure(document)
        for each, own in [(self, exposure), *self._inner(exposure)]:
            record = each._read()
            record.allowed |= words & own.words
            each._write(record)

    def is_own(self, document: Document) -> bool:
        """Whether the person has drawn or allowed all of it."""
        return not self._pending(self._exposure(document))

    def _pending(self, exposure: Exposure) -> set[str]:
        of_inner = (each._unallowed(own) for each, own in self._inner(exposure))
        return self._unallowed(exposure).union(*of_inner) - self._read().allowed

    def _unallowed(self, exposure: Exposure) -> set[str]:
        record = self._read()
        return (exposure.words if record.is_unsettled else exposure.words & record.brought) - record.allowed

    def _settle(self, document: Document) -> None:
        record, exposure = self._read(), self._exposure(document)
        if exposure.is_open:
            record.brought |= exposure.words - record.allowed
        record.is_unsettled = None in exposure.inner.values() or bool(errors_in(check(document, self._catalog)))
        self._write(record)

    def _inner(self, exposure: Exposure) -> Iterator[tuple["Consent", Exposure]]:
        for file, plan in exposure.inner.items():
            if plan and (name := self._store.name_of(file)):
                yield Consent(self._store, name, self._catalog), exposure_in(self._store, plan, self._catalog)

    def _exposure(self, document: Document) -> Exposure:
        return exposure_in(self._store, read_plan(document)[0], self._catalog)

    def _read(self) -> _Record:
        if self._name is None:
            return _Record()
        try:
            stored = json.loads(self._store.consent_path(self._name).read_bytes())
            return _Record(set(stored["allowed"]), set(stored["brought"]), stored["is_unsettled"])
        except FileNotFoundError:
            return _Record()
        except (OSError, ValueError, TypeError, KeyError):
            return _Record(is_unsettled=True)  # a damaged record allows nothing

    def _write(self, record: _Record) -> None:
        if self._name is None:
            return
        with storage_errors("What the plan may send cannot be saved"):
            write_atomically(self._store.consent_path(self._name), json.dumps(vars(record), default=sorted).encode())


def exposure_in(store: PlanStore, plan: Plan, catalog: Catalog) -> Exposure:
    """With the inner plans as their files now are."""

    def open_plan(file: str) -> Plan | None:
        path = store.inner_path(file)
        return read_plan(open_file(path, catalog).document)[0] if path else None

    return exposure_of(plan, catalog, open_plan)
