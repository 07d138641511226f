codonbayes_layer(report)

# D3 is embedded module by module, each after those that it needs: conda-forge has no bundle of it.
set(d3_modules array collection color format interpolate time time-format scale selection axis path shape dsv dispatch
               drag ease timer transition brush)
# The helpers, and then the sections in the order of the page.
set(own_scripts tables terms widgets figures verdict comparison fits genes sites logo effects tree substitutions
                correlations mutation checks chains methods)

find_path(CODONBAYES_D3_DIR d3-scale/dist/d3-scale.min.js
          HINTS ENV CONDA_PREFIX
          PATH_SUFFIXES lib/node_modules/d3/node_modules share/nodejs
          NO_CMAKE_FIND_ROOT_PATH DOC "The folder that holds the modules of D3 version 5")
if(NOT CODONBAYES_D3_DIR)
  message(FATAL_ERROR "D3 was not found. Install Debian's node-d3 or conda-forge's d3, or see docs/install.md.")
endif()

function(append_file variable path)
  file(READ ${path} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  set(${variable} "${${variable}}${text}\n" PARENT_SCOPE)
endfunction()

foreach(module IN LISTS d3_modules)
  append_file(library ${CODONBAYES_D3_DIR}/d3-${module}/dist/d3-${module}.min.js)
  set(notice ${CODONBAYES_D3_DIR}/d3-${module}/LICENSE)
  if(NOT EXISTS ${notice})
    set(notice ${CODONBAYES_D3_DIR}/../doc/node-d3-${module}/copyright)
  endif()
  string(APPEND licences "d3-${module}\n\n")
  append_file(licences ${notice})
endforeach()
string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" library "${library}")
file(WRITE ${PROJECT_BINARY_DIR}/D3-LICENSES "${licences}")
string(REPLACE "<" "&lt;" licences "${licences}")

append_file(style ${CMAKE_CURRENT_SOURCE_DIR}/page/style.css)
foreach(name IN LISTS own_scripts)
  append_file(script ${CMAKE_CURRENT_SOURCE_DIR}/page/${name}.js)
endforeach()
append_file(template ${CMAKE_CURRENT_SOURCE_DIR}/page/head.html)
string(CONFIGURE "${template}" head @ONLY)
file(CONFIGURE OUTPUT head.inc CONTENT "R\"codonbayes(@head@)codonbayes\"" @ONLY)
target_include_directories(codonbayes_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
