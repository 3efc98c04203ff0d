# The shipped results are packed by the store itself, so the store is built first, without them.
file(GLOB store_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
file(GLOB migrations CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/migrations/*.sql)
file(GLOB shipped_dumps CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/shipped/*.jsonl)
list(REMOVE_ITEM store_sources ${CMAKE_CURRENT_LIST_DIR}/shipped.cpp)

vectune_library(db_store ${store_sources})
target_link_libraries(db_store PUBLIC lang PRIVATE sqlite nlohmann_json::nlohmann_json)
vectune_embed(db_store migrations ${migrations})

add_executable(pack_shipped ${CMAKE_CURRENT_LIST_DIR}/tools/pack_shipped.cpp)
target_link_libraries(pack_shipped PRIVATE db_store)

set(shipped_image ${PROJECT_BINARY_DIR}/shipped.db)
add_custom_command(OUTPUT ${shipped_image}
  COMMAND ${CMAKE_COMMAND} -E rm -f ${shipped_image}
  COMMAND pack_shipped ${shipped_image} ${shipped_dumps}
  DEPENDS pack_shipped ${shipped_dumps}
  COMMENT "Packing the shipped results"
  VERBATIM)

add_library(db STATIC ${CMAKE_CURRENT_LIST_DIR}/shipped.cpp)
target_link_libraries(db PUBLIC db_store PRIVATE sqlite)
vectune_embed(db shipped_image ${shipped_image})
