from staffdesk.cli import main

main()
