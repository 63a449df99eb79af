"""One folder for each command: command.py leads it, and worker.py runs in each worker process."""
