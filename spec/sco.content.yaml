api: sco.content
doc: >-
  The lists and scripts that data packs ship, as they were when the host started. Ask
  query_service for SCO_CONTENT_NAME; the table may be kept for good.
released: 1.0
header: sco_content.h
includes: [stdint.h]
uses: [sco]
prefix: sco
macros: {}
go: {plugin: sdk/go/scoapi, host: core/sco/scohost}

decls:
  - {const: SCO_CONTENT_NAME, text: sco.content, doc: The name to pass to query_service.}
  - {const: SCO_CONTENT_VERSION_1_0, value: 0x00010000u, doc: The version to pass to query_service.}
  - {const: SCO_CONTENT_MAX_FILE_BYTES, value: (1024u * 1024u), doc: The most bytes in one file.}
  - {const: SCO_CONTENT_MAX_TOTAL_BYTES, value: (16u * 1024u * 1024u), doc: The most bytes in all files together.}
  - {const: SCO_CONTENT_MAX_ITEMS, value: 4096u, doc: The most files of all packs together.}
  - {const: SCO_CONTENT_MAX_PACK_BYTES, value: 63u, doc: "The most bytes in a pack's id, less its NUL."}
  - {const: SCO_CONTENT_MAX_NAME_BYTES, value: 1023u, doc: "The most bytes in a file's name, less its NUL."}

  - enum: sco_content_kind
    doc: Which of a pack's files are meant.
    values:
      - {name: SCO_CONTENT_SCRIPT, value: 2, doc: "The .xml files in scripts and the folders below it, and the .scom files in missions."}
      - {name: SCO_CONTENT_LIST, value: 3, doc: The .txt files in lists.}
      - {name: SCO_CONTENT_KIND_FORCE32, value: 0x7fffffff, role: width}

  - struct: sco_content_item
    doc: One file of a pack. Set size before calling item. The record points to nothing, so it may be kept.
    members:
      - {field: size, type: size as uint32_t}
      - {field: kind, type: sco_content_kind, doc: What the file is.}
      - {field: id, type: uint64_t, doc: "Names the file to read until the host stops. It is never 0, and never names another."}
      - {field: pack, type: "string as char[64]", doc: The id of its pack.}
      - {field: name, type: "string as char[1024]", doc: "Its path in the pack, such as \"lists/ships.txt\"."}

  - table: sco_content_v1
    doc: >-
      Reads the files of every loaded data pack, from memory. Each function gives SCO_UNAVAILABLE
      once the host has begun to unload its plugins.
    self: sco_plugin*
    thread: game
    members:
      - {field: size, type: size as uint32_t}
      - {field: _pad, type: reserved as uint32_t}
      - func: item
        doc: >-
          Describes a file of one kind. Count ordinal up from 0 until SCO_NOT_FOUND; files come by pack and then by
          name, in byte order. SCO_BAD_ARG for an unknown kind.
        params: {kind: sco_content_kind, ordinal: uint32_t, out: out sco_content_item*}
        returns: sco_result
      - func: read
        doc: Reads a whole file, and adds no NUL. With an unknown id it gives SCO_NOT_FOUND and changes nothing.
        params: {id: uint64_t, out: nullable kept out bytes len=inout_size, inout_size: inout uint32_t*}
        returns: sco_result
