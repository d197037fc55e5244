"""The results of both works as executable claims, one file per family."""
