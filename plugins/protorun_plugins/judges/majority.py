from protorun_plugins.judges.counting import Counting


class Majority(Counting):
    """The most frequent vote wins. A tie has no winner."""
