foreach(room object memory program schedule graph process)
  add_subdirectory(${room})
endforeach()
