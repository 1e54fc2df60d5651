#!/bin/sh
# Refuses while the project has a file named FREEZE.
if [ -e "$CLAUDE_PROJECT_DIR/FREEZE" ]; then
    echo "The project is frozen." >&2
    exit 2
fi
