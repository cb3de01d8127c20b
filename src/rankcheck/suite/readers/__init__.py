"""One reader for each format of judgments and queries. Each turns a `Source` into rows."""
