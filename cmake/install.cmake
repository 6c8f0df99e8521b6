if(SKBUILD)
  set(CMAKE_INSTALL_BINDIR "${SKBUILD_SCRIPTS_DIR}")
  set(CMAKE_INSTALL_DATAROOTDIR "${SKBUILD_DATA_DIR}/share")
endif()
include(GNUInstallDirs)

# The installed program must still find a fmt that is not the system's.
set_target_properties(kitprobe PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS kitprobe)

file(GLOB pages docs/*.md docs/*.json docs/*.png)
install(FILES README.md LICENSE TYPE DOC)
install(FILES ${pages} DESTINATION "${CMAKE_INSTALL_DOCDIR}/docs")

# The program prints these itself. It does so on installing, so that an ordinary build never has to run it.
function(install_printed destination name arguments)
  set(printed "${PROJECT_BINARY_DIR}/printed-${name}")
  set(emulator "")
  if(CMAKE_CROSSCOMPILING)
    list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "]] [[" emulator)
    set(emulator "[[${emulator}]]")
  endif()
  # It is removed first, since an earlier install may have been root's.
  install(CODE "
    file(REMOVE [[${printed}]])
    execute_process(COMMAND ${emulator} [[$<TARGET_FILE:kitprobe>]] ${arguments} OUTPUT_FILE [[${printed}]]
                    COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES "${printed}" DESTINATION "${destination}" RENAME "${name}")
endfunction()

if(UNIX AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  install_printed("${CMAKE_INSTALL_MANDIR}/man1" kitprobe.1 manual)
  install_printed("${CMAKE_INSTALL_DATADIR}/bash-completion/completions" kitprobe "completion bash")
  install_printed("${CMAKE_INSTALL_DATADIR}/zsh/site-functions" _kitprobe "completion zsh")
endif()

set(KITPROBE_LICENCES "" CACHE PATH "A directory with the licences of what is linked in; turns on packaging")
if(KITPROBE_LICENCES)
  include(packaging/cpack.cmake)
endif()
