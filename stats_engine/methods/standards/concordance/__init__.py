"""How well a marker ranks subjects by an ordinal or a continuous truth."""
