#!/bin/sh
# Tells the test the plugin's process id, and then becomes the plugin, whose last words go to the test too.
echo "plugin $$" >&4
exec "$REAL_PLUGIN" 2>&4
