"""Reading and writing media. The only importer of av; it owns time, orientation and colour."""
