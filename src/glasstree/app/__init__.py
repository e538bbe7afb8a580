"""The command line, the workbench and the widget. They use an explanation as any caller does."""
