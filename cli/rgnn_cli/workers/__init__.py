"""Workers outside this process: others on this machine, or those of a Dask cluster."""
