"""One network, one loop and one list of tasks."""
