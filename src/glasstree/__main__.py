from glasstree.app.cli import main

main()
