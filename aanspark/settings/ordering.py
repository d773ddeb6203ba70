"""Settings for the order predictor."""

from aanspark.settings.section import Section


class Ordering(Section):
    pass
