add_executable(search_example ${CMAKE_CURRENT_LIST_DIR}/search.c)
target_link_libraries(search_example PRIVATE snug)

add_executable(nearest_words ${CMAKE_CURRENT_LIST_DIR}/nearest_words.c)
target_compile_definitions(nearest_words PRIVATE _XOPEN_SOURCE=700)
target_link_libraries(nearest_words PRIVATE snug)

find_package(PNG)
if(PNG_FOUND)
  add_executable(fashion_demo ${CMAKE_CURRENT_LIST_DIR}/fashion_demo.c
                              ${CMAKE_CURRENT_LIST_DIR}/picture.c)
  target_compile_definitions(fashion_demo PRIVATE _XOPEN_SOURCE=700)
  target_link_libraries(fashion_demo PRIVATE snug PNG::PNG)
else()
  message(STATUS "Leaving out fashion_demo, which needs libpng (Debian: libpng-dev)")
endif()
