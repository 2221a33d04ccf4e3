"""Times tiepoint beside its peers. Each subject is a module with a list of rows, `ROWS`."""
