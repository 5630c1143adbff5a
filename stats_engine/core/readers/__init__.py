"""Reader studies: a figure for each reader in each modality, and what follows from them."""
