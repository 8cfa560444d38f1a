from toolselect.cli import main

main()
