"""One reader for each format of judgments and queries. Each turns an `InputFile` into rows."""
