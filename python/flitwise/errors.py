"""The library's failures. Each carries the library's message."""


class Error(Exception):
    """The base of every failure that Flitwise reports."""


class ArgumentError(Error, ValueError):
    """An unknown word, or a value out of range."""


class NotFoundError(Error, LookupError):
    """No such name, or a file that cannot be read."""


class DescriptionError(Error, ValueError):
    """A system file, an override or a model's config is wrong."""


class PlacementError(Error, ValueError):
    """The group does not fit the system."""


class LayoutError(Error, ValueError):
    """A layout breaks a rule, such as heads not divisible by tp."""


class UnsupportedError(Error, ValueError):
    """The system cannot run that algorithm or protocol here."""


class InputError(Error, ValueError):
    """A log or a measurement file cannot be read or judged."""


class InputWarning(UserWarning):
    """Something in a log was left out, or inferred from weak evidence."""


class UnusedKeyWarning(UserWarning):
    """A key in a system's file or overrides changes nothing."""
