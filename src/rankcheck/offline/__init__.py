"""Work that needs no cluster: scoring results files, exporting runs, and sheets for judging."""
