"""The exceptions that users see without a traceback."""


class Refusal(Exception):
    """Input, a file or the machine cannot do what was asked. The message names the cause and, if known, the fix."""


class NotFound(Refusal):
    """A feature, protein, atlas or job that does not exist."""
