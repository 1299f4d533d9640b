"""The version of all that Karst stores: records, settings and the noise that they seed."""

VERSION = 2
