from openevolve_lite.cli import main

main()
