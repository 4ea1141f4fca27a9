# yaml-language-server: $schema=abi.schema.json
#
# The plugin ABIs of Ready Up and sco. docs/spec-format.md explains the format;
# run abigen after any change.
format: 1

output:
  include: sdk/c/include
  reference: docs/reference
  versions: versions
  module: abikit

apis:
  - ru.yaml
  - ru.fleet.yaml
  - ru.match.yaml
  - ru.selftest.yaml
  - ru.plugin_needs.yaml
  - ru.whitelist.yaml
  - ru.essentials.yaml
  - ru.help.yaml
  - ru.hud.yaml
  - ru.mapvote.yaml
  - ru.playersettings.yaml
  - ru.practice.yaml
  - ru.skins.yaml
  - sco.yaml
  - sco.settings.yaml
  - sco.storage.yaml
  - sco.content.yaml
