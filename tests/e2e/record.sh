#!/bin/sh
# Stands in for a program, and records its name and arguments.
echo "${0##*/} $(printf '<%s>' "$@")" >> "$HOME/recorded"
