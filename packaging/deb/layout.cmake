# CPack runs this on the staged files. It adds the service, and moves files to where Debian looks for them.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(usr "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
set(systemd "${CMAKE_CURRENT_LIST_DIR}/../systemd")

# A search would find a copy in /usr/local/bin before the package's own.
file(READ "${systemd}/kitprobe.service" searching)
string(REPLACE "ExecStart=/usr/bin/env kitprobe " "ExecStart=${CPACK_PACKAGING_INSTALL_PREFIX}/bin/kitprobe " unit
               "${searching}")
if(unit STREQUAL searching)
  message(FATAL_ERROR "kitprobe.service has no ExecStart that can be pointed at the installed program")
endif()
file(WRITE "${usr}/lib/systemd/system/kitprobe.service" "${unit}")
configure_file("${systemd}/kitprobe.sysusers.conf" "${usr}/lib/sysusers.d/kitprobe.conf" COPYONLY NO_SOURCE_PERMISSIONS)

file(RENAME "${usr}/share/zsh/site-functions" "${usr}/share/zsh/vendor-completions")
file(COPY_FILE "${usr}/share/doc/kitprobe/LICENSE" "${usr}/share/doc/kitprobe/copyright")
execute_process(COMMAND gzip -9n "${usr}/share/man/man1/kitprobe.1" COMMAND_ERROR_IS_FATAL ANY)
