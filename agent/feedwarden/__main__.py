from feedwarden.cli import main

main()
