"""Why a query moved: evidence about one side, and causes from two."""
