"""Everything that is read from users' files: suites, judgments, queries and results."""
