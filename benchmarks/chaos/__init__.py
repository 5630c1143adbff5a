"""Random faults under load, to test that no accepted analysis is lost, stuck or finished twice."""
