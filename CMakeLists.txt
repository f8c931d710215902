cmake_minimum_required(VERSION 3.24)
project(noparama LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

set(NOPARAMA_EIGEN_PREFIX "" CACHE PATH "Prefix of an Eigen 3.4 to use instead of cmeel-eigen")
set(eigen_prefix "${NOPARAMA_EIGEN_PREFIX}")
if(NOT eigen_prefix)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
            "import importlib.metadata as m; print(m.distribution('cmeel-eigen').locate_file('cmeel.prefix'), end='')"
    OUTPUT_VARIABLE eigen_prefix COMMAND_ERROR_IS_FATAL ANY)
endif()
# Without NO_DEFAULT_PATH a system Eigen would win silently.
find_package(Eigen3 3.4 CONFIG REQUIRED PATHS "${eigen_prefix}" NO_DEFAULT_PATH)

set(all_variants baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT MSVC AND NOT CMAKE_OSX_ARCHITECTURES MATCHES arm64)
  list(APPEND all_variants v3 v4)
endif()
set(NOPARAMA_VARIANTS "${all_variants}" CACHE STRING "Instruction sets to build: baseline, v3, v4")
set(NOPARAMA_SANITIZE "" CACHE STRING "Value for -fsanitize, such as address,undefined or thread")
set(v3_flags -march=x86-64-v3)
set(v4_flags -march=x86-64-v4 -mprefer-vector-width=512)
if(v3 IN_LIST all_variants AND CMAKE_CXX_COMPILER_ID STREQUAL GNU
   AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
  # GCC would clear a tile with `rep stos`, which is slow to start, and copy it in half registers,
  # which stalls the loads that follow.
  add_compile_options(-mstringop-strategy=libcall)
  list(APPEND v3_flags -mmove-max=256 -mstore-max=256)
endif()

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
include_directories(cpp)
add_compile_definitions(EIGEN_MPL2_ONLY)
if(MSVC)
  add_compile_options(/W3 /utf-8 /bigobj)
else()
  # These let selects and square roots vectorise; unlike -ffast-math they keep NaN and infinity.
  add_compile_options(-Wall -Wextra -fno-math-errno -fno-trapping-math -ffp-contract=fast)
endif()
if(NOPARAMA_SANITIZE)
  add_compile_options(-fsanitize=${NOPARAMA_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -UNDEBUG)
  add_link_options(-fsanitize=${NOPARAMA_SANITIZE})
endif()

Python_add_library(_cpu MODULE WITH_SOABI cpp/cpu.cpp)
install(TARGETS _cpu DESTINATION noparama)

# The bindings are slow to compile and hold no loop, so one build of them serves every variant.
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
add_library(bindings OBJECT ${binding_sources})
set_target_properties(bindings PROPERTIES UNITY_BUILD ON)
target_link_libraries(bindings PUBLIC pybind11::module)
target_compile_options(bindings PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O1>)

# One module per instruction set: in a shared binary, Eigen's inline symbols would collide.
file(GLOB sources CONFIGURE_DEPENDS cpp/*/*.cpp)
list(REMOVE_ITEM sources ${binding_sources})
foreach(variant IN LISTS NOPARAMA_VARIANTS)
  pybind11_add_module(${variant} NO_EXTRAS ${sources})
  set_target_properties(${variant} PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${variant})
  target_link_libraries(${variant} PRIVATE bindings Eigen3::Eigen Threads::Threads)
  target_compile_options(${variant} PRIVATE ${${variant}_flags})
  install(TARGETS ${variant} DESTINATION noparama/_variants/${variant})
endforeach()

install(DIRECTORY datasets/ DESTINATION noparama/_data)
