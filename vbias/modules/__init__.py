"""A study from a user's Python file, which a run executes and a reader of its results never."""
