# Writes every YAML file under HWDB into the C file OUTPUT, as entry_file.h declares them.
file(GLOB entries RELATIVE ${HWDB} ${HWDB}/*/*.yaml)
list(TRANSFORM entries REPLACE "\\.yaml$" "")
list(SORT entries)

set(arrays "")
set(table "")
foreach(entry IN LISTS entries)
  string(MAKE_C_IDENTIFIER ${entry} array)
  file(READ ${HWDB}/${entry}.yaml bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}};\n")
  string(REPLACE "/" "\", \"" folder_and_name ${entry})
  string(APPEND table "    {\"${entry}\", \"${folder_and_name}\", ${array}, sizeof ${array}},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"database/entry_file.h\"\n\n${arrays}\n"
                     "const stock_file stock_files[] = {\n${table}    {0},\n};\n")
