from logicad_rules.cli import main

raise SystemExit(main())
