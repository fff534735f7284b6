"""Making the networks. The only importer of torch."""
