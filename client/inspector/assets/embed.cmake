# Writes OUTPUT: a C++ initialiser, {"/path/from/ROOT", "bytes"sv}, for each of FILES.
set(table "")
foreach(file IN LISTS FILES)
    file(RELATIVE_PATH path ${ROOT} ${file})
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
    string(APPEND table "{\"/${path}\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "${table}")
