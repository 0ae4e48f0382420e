"""`python -m yeanay`."""

from yeanay.cli import main

main()
