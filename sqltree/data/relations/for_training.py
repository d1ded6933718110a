"""Related tables as they are declared, with the features that they turn out to offer."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from sqltree.core.errors import UsageError
from sqltree.core.options import Options
from sqltree.data.dataset import TrainingData
from sqltree.data.flat import FlatDataset
from sqltree.data.relations.checks import Checks
from sqltree.data.relations.choice.offer import History, Offer, offer
from sqltree.data.relations.dataset import RelatedDataset
from sqltree.data.relations.declared import Related
from sqltree.data.relations.leaks import tell_of_leaks
from sqltree.data.relations.links import declared_link


class ForTraining(RelatedDataset):
    """Its `names` have the derived features too, once it is prepared."""

    def __init__(
        self, declared: Related, subjects: FlatDataset, tables: Mapping[str, FlatDataset]
    ) -> None:
        super().__init__(declared, subjects, tables, Checks(subjects, tables, is_for_model=False))
        self._offer: Offer | None = None
        self._time: str | None = None
        self._histories: list[History] = []
        links = [
            declared_link(name, table, tables[name], subjects, declared.time)
            for name, table in declared.tables.items()
        ]
        self._checks.links(links)
        for link in links:
            if link.is_history:
                name = link.table
                self._histories.append(History(link, declared.tables[name], tables[name]))
            else:
                self._offer_cells(link)
        keys = (ours.name for link in links for ours, _ in link.keys)
        self.keys = frozenset([*keys, *map(subjects.find, filter(None, [declared.time]))])

    def review(self, data: TrainingData) -> None:
        tell_of_leaks(data)

    def prepare(self, options: Options, target: str | None) -> Options:
        """The first options settle the features and the holdout for all who share these rows."""
        if self._offer is None:
            self._offer = offer(self, self._histories, options, target, self._declared.time)
            self._derived |= {feature.name: feature for feature in self._offer.features}
            self._checks.names(self._derived)
            self.names = (*self.names, *self._derived)
            self.remarks = [*self.remarks, *self._offer.remarks]
            applied = self._offer.applied(self, self._histories, options)
            self._time = self._time_to_hold_out_by(applied, target)
        self._check_amounts(options)
        return replace(self._offer.applied(self, self._histories, options), time=self._time)

    def _check_amounts(self, options: Options) -> None:
        """A model knows these only by name, so it could not work them out for other rows."""
        for role, name in ("weight", options.weight), ("frequency", options.frequency):
            if name and not self._home(name):
                raise UsageError(
                    f"The {role} cannot be a summary of a history, as {name!r} is. Make it a "
                    "column of the rows."
                )

    def _time_to_hold_out_by(self, options: Options, target: str | None) -> str | None:
        """The subjects' own, unless told otherwise, or all are of one moment."""
        if options.holdout_column is not None or self._declared.time is None:
            return options.time
        time = self.find(self._declared.time)
        asked_for = (*(options.features or ()), *filter(None, [options.by]))
        if not options.validates and time in map(self.find, asked_for):
            return None
        names = [time, *filter(None, [target])]
        columns = [column for column in self.columns(names, as_text=names[1:]) if column]
        rows = self.read(columns, where=options.where)
        (found,) = self.engine.run("data/relations/span", rows=rows, has_target=len(columns) > 1)
        return time if found["earliest"] != found["latest"] else None
