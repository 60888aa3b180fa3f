"""`python -m foldlens`."""

from foldlens.cli.main import main

main()
